import com.sun.source.tree.*;
import com.sun.source.util.*;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;
import java.util.stream.*;
import javax.lang.model.element.Modifier;
import javax.tools.*;

/**
 * Writes the table of JDK signatures that the miner embeds:
 *
 * <pre>java miner/tools/JdkFacts.java $JAVA_HOME/lib/src.zip > miner/src/java/resolve/jdk.txt</pre>
 *
 * Sources are read rather than classes, because only Javadoc says since when a member exists and
 * whether it can return null.
 */
public class JdkFacts {
    static final List<String> PACKAGES = List.of(
        "java.io", "java.lang", "java.lang.ref", "java.lang.reflect", "java.math", "java.net",
        "java.nio", "java.nio.channels", "java.nio.charset", "java.nio.file", "java.sql", "java.text",
        "java.time", "java.time.format", "java.util", "java.util.concurrent",
        "java.util.concurrent.atomic", "java.util.concurrent.locks", "java.util.function",
        "java.util.jar", "java.util.regex", "java.util.stream", "java.util.zip");
    /** Not public, but public classes inherit their methods. */
    static final Set<String> HIDDEN_BASES = Set.of("AbstractStringBuilder");
    /** Tables of constants and metadata getters, large and of no use for typing. */
    static final Set<String> LEFT_OUT = Set.of("UnicodeBlock", "UnicodeScript", "DatabaseMetaData");
    static final Pattern SINCE = Pattern.compile("@since\\s+(?:JDK ?)?(?:1\\.)?(\\d+)");
    static final Pattern RETURNS = Pattern.compile("(?s)@return(.*?)(?:\\n\\s*@|$)");
    static final Pattern SAYS_NULL = Pattern.compile(
        "(?i)(?:this|the)\\s+method\\s+(?:returns|(?:may|will)\\s+return)\\s+(?:\\{@code |<code>)?null|null(?:\\}|</code>)?\\s+is\\s+returned");
    static final Pattern NEVER_NULL = Pattern.compile("(?:never|non-|not)\\s*(?:be\\s*)?(?:\\{@code |<code>)?null");

    public static void main(String[] args) throws Exception {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        System.out.println("// Signatures of JDK " + Runtime.version().feature() + ", written by miner/tools/JdkFacts.java. Do not edit.");
        try (FileSystem zip = FileSystems.newFileSystem(Path.of(args[0]));
             StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            for (String name : PACKAGES) {
                Path folder = zip.getPath(name.equals("java.sql") ? name : "java.base", name.split("\\."));
                List<Path> sources;
                try (Stream<Path> listed = Files.list(folder)) {
                    sources = listed.filter(path -> path.toString().endsWith(".java")).sorted().toList();
                }
                JavacTask task = (JavacTask) compiler.getTask(
                    null, files, ignored -> {}, null, null, files.getJavaFileObjectsFromPaths(sources));
                for (CompilationUnitTree unit : task.parse()) {
                    printUnit(Trees.instance(task), unit);
                }
            }
        }
    }

    static void printUnit(Trees trees, CompilationUnitTree unit) {
        for (Tree declaration : unit.getTypeDecls()) {
            if (!(declaration instanceof ClassTree type) || !isListed(type, false)) continue;
            StringBuilder body = new StringBuilder();
            writeClass(trees, new TreePath(new TreePath(unit), type), body);
            StringBuilder imports = new StringBuilder();
            for (ImportTree line : unit.getImports()) {
                String name = line.getQualifiedIdentifier().toString();
                String simple = name.substring(name.lastIndexOf('.') + 1);
                boolean used = simple.equals("*") || Pattern.compile("\\b" + simple + "\\b").matcher(body).find();
                if (used && !line.isStatic() && name.startsWith("java.")) imports.append(" import " + name + ";");
            }
            System.out.println("// " + unit.getPackageName() + "." + type.getSimpleName());
            System.out.print("package " + unit.getPackageName() + ";" + imports + "\n" + body);
        }
    }

    static boolean isListed(ClassTree type, boolean inInterface) {
        String name = type.getSimpleName().toString();
        boolean visible = inInterface || type.getModifiers().getFlags().contains(Modifier.PUBLIC);
        return (visible || HIDDEN_BASES.contains(name)) && !LEFT_OUT.contains(name);
    }

    /** Members are written without "public", which is what the reader of the table assumes. */
    static void writeClass(Trees trees, TreePath path, StringBuilder out) {
        ClassTree type = (ClassTree) path.getLeaf();
        boolean isInterface = type.getKind() == Tree.Kind.INTERFACE || type.getKind() == Tree.Kind.ANNOTATION_TYPE;
        String parent = type.getKind() == Tree.Kind.ENUM ? " extends Enum<" + type.getSimpleName() + ">"
            : type.getExtendsClause() == null ? "" : " extends " + type.getExtendsClause();
        out.append(marks(trees, path, type.getModifiers())).append(isInterface ? "interface " : "class ")
            .append(type.getSimpleName()).append(list("<", type.getTypeParameters(), ">")).append(parent)
            .append(list(isInterface ? " extends " : " implements ", type.getImplementsClause(), "")).append(" {\n");
        for (Tree member : type.getMembers()) {
            TreePath at = new TreePath(path, member);
            if (member instanceof ClassTree inner && isListed(inner, isInterface)) {
                writeClass(trees, at, out);
            } else if (member instanceof VariableTree field && isVisible(field.getModifiers(), isInterface)) {
                out.append(marks(trees, at, field.getModifiers()) + field.getType() + " " + field.getName() + ";\n");
            } else if (member instanceof MethodTree method && isVisible(method.getModifiers(), isInterface)) {
                out.append(marks(trees, at, method.getModifiers())).append(signature(type, method)).append('\n');
            }
        }
        out.append("}\n");
    }

    static String signature(ClassTree owner, MethodTree method) {
        List<String> parameters = new ArrayList<>();
        for (VariableTree parameter : method.getParameters()) {
            String type = parameter.getType().toString();
            if (parameter.toString().contains("...")) type = type.replaceFirst("\\[\\]$", "...");
            parameters.add(type + " " + (char) ('a' + parameters.size()));
        }
        boolean constructor = method.getReturnType() == null;
        return list("<", method.getTypeParameters(), "> ")
            + (constructor ? owner.getSimpleName() : method.getReturnType() + " " + method.getName())
            + "(" + String.join(", ", parameters) + ")" + list(" throws ", method.getThrows(), "")
            + (constructor ? " {}" : ";");
    }

    static boolean isVisible(ModifiersTree modifiers, boolean inInterface) {
        Set<Modifier> flags = modifiers.getFlags();
        return flags.contains(Modifier.PUBLIC) || flags.contains(Modifier.PROTECTED)
            || inInterface && !flags.contains(Modifier.PRIVATE);
    }

    static String marks(Trees trees, TreePath path, ModifiersTree modifiers) {
        String doc = Objects.requireNonNullElse(trees.getDocComment(path), "");
        StringBuilder marks = new StringBuilder();
        Matcher since = SINCE.matcher(doc);
        if (since.find() && Integer.parseInt(since.group(1)) > 5) marks.append("@Since(" + since.group(1) + ") ");
        if (modifiers.toString().contains("@Deprecated")) marks.append("@Deprecated ");
        if (path.getLeaf() instanceof MethodTree method && !(method.getReturnType() instanceof PrimitiveTypeTree)
            && !method.getName().toString().matches("valueOf|toString") && canReturnNull(doc)) {
            marks.append("@Nullable ");
        }
        if (modifiers.getFlags().contains(Modifier.PROTECTED)) marks.append("protected ");
        if (modifiers.getFlags().contains(Modifier.STATIC) && !(path.getLeaf() instanceof ClassTree)) marks.append("static ");
        return marks.toString();
    }

    static boolean canReturnNull(String doc) {
        Matcher returns = RETURNS.matcher(doc);
        if (!returns.find() || NEVER_NULL.matcher(returns.group(1)).find()) return false;
        return returns.group(1).matches("(?s).*\\bnull\\b.*") || SAYS_NULL.matcher(doc).find();
    }

    static String list(String open, List<? extends Tree> items, String close) {
        return items.isEmpty() ? "" : items.stream().map(Tree::toString).collect(Collectors.joining(", ", open, close));
    }
}
