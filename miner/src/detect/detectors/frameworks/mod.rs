//! Annotations of Spring, Lombok, Jackson and JAX-RS that cannot do what they say.

mod annotations;

detectors! {
    bypassed_proxy,
    optional_primitive,
    property_placeholder,
    static_injection,
    unknown_name,
    unnamed_creator_parameter,
    unused_constructor,
}
