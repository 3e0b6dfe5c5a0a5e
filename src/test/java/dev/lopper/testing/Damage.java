package dev.lopper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.Random;

/** Valid input with a few faults in it, which gets further into a reader than random bytes do. */
public final class Damage {
  private static final List<String> SPECIAL_TEXTS =
      List.of(
          "{",
          "}",
          "[",
          "]",
          "\"",
          "'",
          "`",
          ":",
          ": ",
          ",",
          "\\",
          "\\u",
          "\\U",
          "-",
          "- ",
          ".",
          "0",
          "9999999999",
          "e",
          "null",
          "true",
          " ",
          "\t",
          "\n",
          "\r",
          "#",
          "&",
          "*",
          "!",
          "%",
          "<",
          ">",
          "(",
          ")",
          "|",
          "?",
          "${",
          "\u00A0",
          "\u2028",
          "\u201C",
          "😀",
          "\0");

  private Damage() {}

  /** About three insertions, cuts, repeats or changed bytes. */
  public static byte[] of(String valid, Random random) {
    byte[] bytes = valid.getBytes(UTF_8);
    ByteArrayOutputStream damaged = new ByteArrayOutputStream();
    for (int i = 0; i < bytes.length; i++) {
      switch (random.nextInt(2 * bytes.length + 6)) {
        case 0 -> damaged.write(random.nextInt(256));
        case 1, 2, 3 -> {
          damaged.writeBytes(
              SPECIAL_TEXTS.get(random.nextInt(SPECIAL_TEXTS.size())).getBytes(UTF_8));
          i -= random.nextInt(2);
        }
        case 4 -> i += random.nextInt(30);
        case 5 -> {
          int from = random.nextInt(bytes.length);
          damaged.write(bytes, from, Math.min(random.nextInt(30), bytes.length - from));
        }
        default -> damaged.write(bytes[i]);
      }
    }
    return damaged.toByteArray();
  }
}
