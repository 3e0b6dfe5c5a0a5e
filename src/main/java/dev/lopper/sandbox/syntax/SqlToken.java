package dev.lopper.sandbox.syntax;

/** One token; quotes and escapes are already resolved in {@code text}. */
record SqlToken(Sort sort, String text, int start, int end) {
  enum Sort {
    WORD,
    QUOTED_NAME,
    STRING,
    /** The text is base64. */
    BYTES,
    NUMBER,
    SYMBOL,
    END
  }

  boolean is(String keywordOrSymbol) {
    return (sort == Sort.WORD || sort == Sort.SYMBOL) && text.equalsIgnoreCase(keywordOrSymbol);
  }
}
