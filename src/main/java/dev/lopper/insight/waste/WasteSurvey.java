package dev.lopper.insight.waste;

import java.time.Instant;
import java.util.List;

/** One reading of a project's jobs, as it is stored: without prices, which may change. */
record WasteSurvey(
    String project,
    String location,
    Instant takenAt,
    int days,
    long bytesBilled,
    List<Entry> entries) {

  record Entry(MergeSpend spend, WasteDiagnosis diagnosis) {}
}
