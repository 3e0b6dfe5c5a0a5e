package dev.lopper.monitoring.incident;

/**
 * Something that is wrong now. It stays the same condition while only its message changes.
 *
 * @param confirmed false if its figure could not be read, which neither opens nor ends an incident
 */
record AlertCondition(Scope scope, String name, String kind, String message, boolean confirmed) {
  AlertCondition(Scope scope, String name, String kind, String message) {
    this(scope, name, kind, message, true);
  }

  /** What the name is the name of. */
  enum Scope {
    TABLE,
    SOURCE
  }

  String key() {
    return scope + "/" + name + "/" + kind;
  }
}
