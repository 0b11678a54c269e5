//! Misuse of the language's types, and of the JDK and common libraries.

detectors! {}
