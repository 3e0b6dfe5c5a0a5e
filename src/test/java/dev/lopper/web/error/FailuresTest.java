package dev.lopper.web.error;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.JsonFailures;
import dev.lopper.support.web.StrictJson;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.dao.OptimisticLockingFailureException;
import org.springframework.http.HttpStatus;
import org.springframework.web.ErrorResponse;
import tools.jackson.core.JacksonException;

class FailuresTest {
  record Range(long start, long end) {
    Range {
      if (end <= start) {
        throw RefusedException.invalid("end", "The end must follow the start.");
      }
    }
  }

  record Settings(Range range, Duration interval, Integer port) {}

  @Test
  void anOptimisticLockingFailureIsAConflict() {
    assertThat(Failures.explain(new OptimisticLockingFailureException("row 7")).getStatusCode())
        .isEqualTo(HttpStatus.CONFLICT);
  }

  @Test
  void aDatabaseOutageAsksForARetry() {
    ErrorResponse error = Failures.explain(new SQLException("Connection refused", "08001"));

    assertThat(error.getStatusCode()).isEqualTo(HttpStatus.SERVICE_UNAVAILABLE);
    assertThat(error.getHeaders().getFirst("Retry-After")).isEqualTo("5");
  }

  @Test
  void anUnexpectedFailureKeepsItsMessageForTheLog() {
    ErrorResponse error = Failures.explain(new IllegalStateException("password=hunter2"));

    assertThat(error.getStatusCode()).isEqualTo(HttpStatus.INTERNAL_SERVER_ERROR);
    assertThat(error.getBody().getDetail()).contains("reference").doesNotContain("hunter2");
  }

  @Test
  void aNestedErrorIsNamedByItsWholePath() {
    assertThat(problemIn("{\"range\": {\"start\": 2, \"end\": 1}}"))
        .isEqualTo(new FieldProblem("range.end", "The end must follow the start."));
    assertThat(problemIn("{\"range\": {\"start\": 1.5, \"end\": 2}}").message())
        .isEqualTo("'range.start' must be a whole number.");
    assertThat(problemIn("{\"range\": {\"start\": 1}}").field()).isEqualTo("range.end");
    assertThat(problemIn("{\"interval\": \"5m\"}").message())
        .isEqualTo("'interval' must be a duration such as PT30S or PT5M.");
    assertThat(problemIn("{\"port\": 99999999999}").message()).isEqualTo("'port' is out of range.");
  }

  private static FieldProblem problemIn(String json) {
    try {
      throw new AssertionError("Read " + StrictJson.MAPPER.readValue(json, Settings.class));
    } catch (JacksonException e) {
      return JsonFailures.explain(e).problems().get(0);
    }
  }
}
