package dev.lopper.monitoring.incident;

import java.time.Instant;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The time during which one alert condition holds. The webhook is called at its start and end. */
record Incident(UUID id, AlertCondition condition, Instant since) {
  private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  enum Status {
    FIRING,
    RESOLVED
  }

  /** The webhook's body. An empty base URL gives no link. */
  String toJson(Status status, String baseUrl) {
    String scope = condition.scope().name().toLowerCase(Locale.ROOT);
    String subject = "%s %s: %s".formatted(scope, condition.name(), condition.kind());
    String text =
        status == Status.FIRING
            ? "Lopper, " + subject + "." + quoted(condition.message())
            : "Lopper, " + subject + " is over.";
    ObjectNode body =
        JsonMapper.shared()
            .createObjectNode()
            .put("id", id.toString())
            .put("status", status.name())
            .put("kind", condition.kind())
            .put(scope, condition.name())
            .put("message", condition.message())
            .put("since", since.toString());
    if (!baseUrl.isEmpty()) {
      String link = "%s/%ss/%s".formatted(baseUrl.replaceFirst("/+$", ""), scope, condition.name());
      body.put("url", link);
      text += " " + link;
    }
    return body.put("text", withoutChatMarkup(text)).toString();
  }

  /**
   * An error can hold a user's data. As code on one line, it is no mention, link or new message.
   */
  private static String quoted(String message) {
    String line = BREAKS.matcher(message).replaceAll(" ").replace('`', '\'').strip();
    return line.isEmpty() ? "" : " `" + line + "`";
  }

  /** Slack reads {@code <...>} as a link or a mention, even in code. */
  private static String withoutChatMarkup(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
