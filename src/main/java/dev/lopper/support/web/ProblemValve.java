package dev.lopper.support.web;

import java.io.IOException;
import java.io.Writer;
import java.util.Objects;
import org.apache.catalina.connector.Request;
import org.apache.catalina.connector.Response;
import org.apache.catalina.valves.ErrorReportValve;
import org.jspecify.annotations.Nullable;
import org.springframework.http.MediaType;
import tools.jackson.core.json.JsonWriteFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Answers requests that Tomcat refuses by itself, such as one with a stray brace in its address.
 */
public final class ProblemValve extends ErrorReportValve {
  @Override
  protected void report(Request request, Response response, @Nullable Throwable failure) {
    if (response.getStatus() < 400
        || response.getContentWritten() > 0
        || !response.setErrorReported()) {
      return;
    }
    String path = Objects.requireNonNullElse(request.getRequestURI(), "");
    Problem problem = Problem.of(Failures.ofStatus(response.getStatus()), path);
    response.setContentType(MediaType.APPLICATION_PROBLEM_JSON_VALUE);
    try {
      Writer writer = response.getReporter();
      if (writer != null) {
        writer.write(
            JsonMapper.shared()
                .writer()
                .with(JsonWriteFeature.ESCAPE_NON_ASCII)
                .writeValueAsString(problem));
        response.finishResponse();
      }
    } catch (IOException e) {
      containerLog.debug("The client left before its error could be sent", e);
    }
  }
}
