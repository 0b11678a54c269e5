package shop;

import java.util.*;
import lib.Json;

class Site {
    String name;

    void typed(String text, Packet packet, List<String> names, Map<String, String> map) {
        use(text.getBytes()); // 10
        use(name.getBytes()); // 11
        use(packet.getBytes()); // 12
        use(text.equals("admin")); // 13
        use(text.equals(name)); // 14
        use(names.size() == 0); // 15
        use(map.size() == 0); // 16
    }

    void hidden(Packet name) {
        use(name.getBytes()); // 20
    }

    void layout(int a, int b, Tree tree) {
        a = twice(a + b); // 24
        a = twice(b); // 25
        a = 9 / twice(b); // 26
        Json.write(a); // 27
        Xml.write(tree.root()); // 28
        use(Xml.write(tree.root().leaf())); // 29
        List<String> all = new LinkedList<>(); // 30
    }

    void failing(Gate gate, Folder folder) {
        try {
            gate.await();
        } catch (InterruptedException e) { // 36
            use(e);
        } catch (Oops e) {
            throw new IllegalStateException("closed"); // 39
        }
        use(folder.list().length); // 41
        gate.flush();
        throw new IllegalStateException("open"); // 43
    }

    void locking(Gate gate) {
        gate.lock(); // 47
        use(gate);
        gate.unlock();
    }

    void stop() {}
}
