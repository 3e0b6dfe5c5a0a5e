package dev.lopper.lifecycle.config;

import dev.lopper.support.RefusedException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.events.Event;
import org.yaml.snakeyaml.events.NodeEvent;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;

/** Parses a file's one document in bounded time and memory, or says which line is at fault. */
final class YamlDocument {
  static final int MAX_CHARACTERS = 8 << 20;
  static final int MAX_DEPTH = 50;
  static final int MAX_VALUES = 500_000;
  static final String QUOTING_ADVICE = "Put quotes around a value that starts with a symbol.";
  private static final int MAX_ALIASES = 10_000;

  /** SnakeYAML's time grows with the square of a word's or a comment's length. */
  private static final int MAX_LINE_LENGTH = 250_000;

  private static final Pattern NO_BREAK_SPACE_AS_SYNTAX =
      Pattern.compile(" *+(?:-|[\\w-]++:)?\u00A0");

  private YamlDocument() {}

  static Node parse(String text) {
    checkLines(text);
    List<Node> documents = new ArrayList<>();
    try {
      Composer composer = boundedComposer(text);
      while (documents.size() < 2 && composer.checkNode()) {
        Node document = composer.getNode();
        if (!document.getTag().equals(Tag.NULL)) {
          documents.add(document);
        }
      }
    } catch (MarkedYAMLException malformed) {
      throw explain(malformed, text);
    } catch (YAMLException pastALimit) {
      throw tooLarge();
    } catch (NumberFormatException badEscape) {
      throw RefusedException.invalid("", "An escape that starts with \\U names no character.");
    }
    if (documents.isEmpty()) {
      throw RefusedException.invalid(
          "", "The file is empty. Give destinations, sources or tables." + curlAdvice(text));
    }
    if (documents.size() > 1) {
      throw errorAt(documents.get(1), "", "A second document starts here. Remove the '---'.");
    }
    return documents.get(0);
  }

  private static Composer boundedComposer(String text) {
    LoaderOptions limits = new LoaderOptions();
    limits.setCodePointLimit(MAX_CHARACTERS);
    limits.setNestingDepthLimit(MAX_DEPTH);
    limits.setMaxAliasesForCollections(MAX_ALIASES);
    ParserImpl counting =
        new ParserImpl(new StreamReader(text), limits) {
          private int nodes;

          @Override
          public Event getEvent() {
            Event event = super.getEvent();
            if (event instanceof NodeEvent && ++nodes > MAX_VALUES) {
              throw tooLarge();
            }
            return event;
          }
        };
    return new Composer(counting, new Resolver(), limits);
  }

  private static void checkLines(String text) {
    Iterator<String> lines = text.lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = lines.next();
      if (line.length() > MAX_LINE_LENGTH) {
        throw errorAt(number, "", "A line has at most 250,000 characters. Break it up.");
      }
      if (!StreamReader.isPrintable(line)) {
        throw errorAt(number, "", "Remove the control character.");
      }
      if (NO_BREAK_SPACE_AS_SYNTAX.matcher(line).lookingAt()) {
        throw errorAt(
            number, "", "Replace the no-break spaces, as from a web page, by plain ones.");
      }
    }
  }

  private static RefusedException explain(MarkedYAMLException malformed, String text) {
    Mark at = malformed.getProblemMark();
    Mark start = malformed.getContextMark();
    String line = text.lines().skip(at.getLine()).findFirst().orElse("");
    String advice;
    if (line.matches(" *\t.*") || line.startsWith("\t", at.getColumn())) {
      advice = "YAML is indented with spaces. Replace the tabs.";
    } else if (line.startsWith("```")) {
      advice = "Remove the backticks around the file.";
    } else if (start != null && start.getLine() < at.getLine()) {
      advice =
          "This is not valid YAML. Check the indentation, colons and quotes from line "
              + (start.getLine() + 1)
              + " on.";
    } else {
      advice =
          "This is not valid YAML. Check the indentation, and that a plain space follows each colon. "
              + QUOTING_ADVICE;
    }
    return RefusedException.invalid(
        "",
        "Line %s, column %s: %s%s"
            .formatted(at.getLine() + 1, at.getColumn() + 1, advice, curlAdvice(text)));
  }

  private static String curlAdvice(String text) {
    return text.contains(":  ") && !text.contains("\n")
        ? " It is all on one line: curl -d drops line breaks, and --data-binary keeps them."
        : "";
  }

  static int lineOf(Node node) {
    return node.getStartMark().getLine() + 1;
  }

  static RefusedException errorAt(Node node, String path, String message) {
    return errorAt(lineOf(node), path, message);
  }

  private static RefusedException errorAt(int line, String path, String message) {
    return RefusedException.invalid(path, "Line " + line + ": " + message);
  }

  static RefusedException tooLarge() {
    return RefusedException.invalid(
        "",
        "The file is too large. With its aliases written out, it may hold 8 MiB and 500,000 keys"
            + " and values, 50 levels deep; and it may use 10,000 aliases.");
  }
}
