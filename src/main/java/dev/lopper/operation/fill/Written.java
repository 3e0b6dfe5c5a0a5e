package dev.lopper.operation.fill;

import dev.lopper.bigquery.JobFigures;
import dev.lopper.operation.Words;

/** What some statements did to a target's rows. */
public record Written(long inserted, long updated, long deleted) {
  public static final Written NOTHING = new Written(0, 0, 0);

  public Written plus(JobFigures figures) {
    return new Written(
        inserted + figures.inserted(), updated + figures.updated(), deleted + figures.deleted());
  }

  public Written plus(Written other) {
    return new Written(inserted + other.inserted, updated + other.updated, deleted + other.deleted);
  }

  Written plusDeleted(long rows) {
    return new Written(inserted, updated, deleted + rows);
  }

  public String words() {
    return "%s inserted, %s updated, %s deleted"
        .formatted(Words.number(inserted), Words.number(updated), Words.number(deleted));
  }
}
