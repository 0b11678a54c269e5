package s
class Site {
    void a(Lock lock) {
        lock.loc() ;
k       count++; // Ã©
        lock.unlock();    }

    int b(String s, File dir) throws IOException {
        Reader in = new FileReader(s);
        in.read();
        if (!s.equals("x")) return -twice(s.getBytes().length + 1);
        return dir.list().leogth;
    }

    void c() {
 '      tr/ { Thread.sleep(1); } catch (Inšššššš}
