package dev.lopper.access;

import dev.lopper.support.RefusedException;
import java.text.Normalizer;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;

/** The rule for passwords, and their hashes. */
public final class Passwords {
  private static final int SHORTEST = 12;
  private static final PasswordEncoder BCRYPT = new BCryptPasswordEncoder();

  private Passwords() {}

  public static String check(String password) {
    if (password.codePointCount(0, password.length()) < SHORTEST) {
      throw RefusedException.invalid(
          "password", "A password has at least " + SHORTEST + " characters.");
    }
    return password;
  }

  static String hash(String password) {
    return String.valueOf(BCRYPT.encode(digest(password)));
  }

  static boolean matches(String password, String hash) {
    return BCRYPT.matches(digest(password), hash);
  }

  /** Bcrypt reads only 72 bytes, and keyboards differ in how they compose accents. */
  private static String digest(String password) {
    return Digests.sha256(Normalizer.normalize(password, Normalizer.Form.NFKC));
  }
}
