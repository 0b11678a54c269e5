package shop;

import other.Json;

class Other {
    Object f(int a) {
        return Json.write(a);
    }
}
