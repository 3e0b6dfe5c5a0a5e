package dev.lopper.bigquery;

import org.jspecify.annotations.Nullable;

/** What a destination pays: for bytes on demand, or else for slot time. */
public record Pricing(boolean onDemand, double perTib, double perSlotHour) {
  public static final long MIB = 1L << 20;

  /** The fewest bytes that BigQuery bills for each table that a statement names. */
  public static final long MINIMUM_PER_TABLE = 10 * MIB;

  /** A MERGE names its target and its staging table. */
  public static final long MINIMUM_PER_MERGE = 2 * MINIMUM_PER_TABLE;

  private static final double TIB = 1L << 40;
  private static final double HOUR_MILLIS = 3_600_000;

  public static Pricing of(Destination destination) {
    return new Pricing(
        destination.pricing() == Destination.Pricing.ON_DEMAND,
        destination.pricePerTib().doubleValue(),
        destination.pricePerSlotHour().doubleValue());
  }

  /** The bytes billed for reading so many from some tables. Reading none is free. */
  public static long billed(double bytesProcessed, int tables) {
    return bytesProcessed <= 0
        ? 0
        : Math.max((long) Math.ceil(bytesProcessed / MIB) * MIB, tables * MINIMUM_PER_TABLE);
  }

  public double dollars(long bytesBilled, long slotMillis) {
    return onDemand ? bytesBilled / TIB * perTib : slotMillis / HOUR_MILLIS * perSlotHour;
  }

  /** Null under capacity pricing, where bytes do not tell what a statement costs. */
  public @Nullable Double ofBytes(long bytesBilled) {
    return onDemand ? dollars(bytesBilled, 0) : null;
  }
}
