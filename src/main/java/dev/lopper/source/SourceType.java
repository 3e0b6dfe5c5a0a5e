package dev.lopper.source;

/** The kinds of system that Lopper reads changes from. Each has a {@link SourceConnector}. */
public enum SourceType {
  POSTGRES("PostgreSQL", true),
  KAFKA("Kafka", false);

  private final String label;
  private final boolean database;

  SourceType(String label, boolean database) {
    this.label = label;
    this.database = database;
  }

  public String label() {
    return label;
  }

  /** A database has a host, and tables with keys and columns. Any other has brokers and topics. */
  public boolean isDatabase() {
    return database;
  }
}
