package dev.lopper.run;

import java.util.UUID;

/** One flush or long operation. Its random UUID makes its job IDs and staging tables unique. */
public record Run(
    long id, UUID uuid, long tableId, String kind, String destination, RunState state) {

  public static final String FLUSH = "FLUSH";

  String prefix() {
    return "lopper_" + uuid.toString().replace("-", "") + "_";
  }
}
