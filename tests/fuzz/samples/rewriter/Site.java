package shop;

import java.io.*;

class Site {
    void a(Lock lock) {
        lock.lock();
        count++; // é
        lock.unlock();
    }

    int b(String s, File dir) throws IOException {
        Reader in = new FileReader(s);
        in.read();
        if (!s.equals("x")) return -twice(s.getBytes().length + 1);
        return dir.list().length;
    }

    void c() {
        try { Thread.sleep(1); } catch (InterruptedException e) { d(); }
    }
}
