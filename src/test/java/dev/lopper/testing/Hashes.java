package dev.lopper.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;

/** Hashes as another library computes them. */
public final class Hashes {
  private Hashes() {}

  public static String hmac(String secret, String text) {
    return Hashing.hmacSha256(secret.getBytes(UTF_8)).hashString(text, UTF_8).toString();
  }
}
