package dev.lopper.support.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The data of a chart, in the form that docs/frontend.md describes. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Chart(
    String unit,
    List<? extends Number> x,
    @Nullable List<String> labels,
    List<Series> series,
    @Nullable List<Mark> marks) {
  /** A null value leaves a gap. */
  public record Series(String label, String tone, List<@Nullable Long> values) {}

  /** An event, at a time in epoch seconds. */
  public record Mark(double at, String label) {}
}
