package dev.lopper.monitoring.incident;

import java.time.Instant;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** One spell of a trouble. The webhook hears when it starts, and when it ends. */
record Incident(UUID id, AlertCondition trouble, Instant since) {
  private static final Pattern BREAKS = Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}]+");

  enum Status {
    FIRING,
    RESOLVED
  }

  /** The webhook's body. An empty base URL gives no link. */
  String toJson(Status status, String baseUrl) {
    String scope = trouble.scope().name().toLowerCase(Locale.ROOT);
    String subject = "%s %s: %s".formatted(scope, trouble.name(), trouble.kind());
    String text =
        status == Status.FIRING
            ? "Lopper, " + subject + "." + quoted(trouble.message())
            : "Lopper, " + subject + " is over.";
    ObjectNode body =
        JsonMapper.shared()
            .createObjectNode()
            .put("id", id.toString())
            .put("status", status.name())
            .put("kind", trouble.kind())
            .put(scope, trouble.name())
            .put("message", trouble.message())
            .put("since", since.toString());
    if (!baseUrl.isEmpty()) {
      String link = "%s/%ss/%s".formatted(baseUrl.replaceFirst("/+$", ""), scope, trouble.name());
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
