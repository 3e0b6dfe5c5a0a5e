package dev.lopper.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lopper.support.RefusedException;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;
import org.springframework.security.crypto.keygen.KeyGenerators;

/**
 * Encrypts secrets for storage, with AES-256-GCM. Sealed text is {@code
 * v1:KEY_ID:NONCE:CIPHERTEXT}, so that it can still be opened after the key has been replaced.
 */
public final class Secrets {
  private static final int SHORTEST_KEY = 16;
  private static final String VERSION = "v1";
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final int STRETCH_ROUNDS = 50_000;

  private final Map<String, SecretKey> keysById = new HashMap<>();
  private final String currentKeyId;

  public Secrets(String key, List<String> oldKeys) {
    if (key.strip().length() < SHORTEST_KEY) {
      throw new IllegalStateException(
          "Set LOPPER_ENCRYPTION_KEY to a random text of at least "
              + SHORTEST_KEY
              + " characters, such as the output of 'openssl rand -base64 32'. It encrypts"
              + " stored passwords and service-account keys.");
    }
    oldKeys.stream().filter(old -> !old.isBlank()).forEach(this::addKey);
    currentKeyId = addKey(key);
  }

  public String seal(String plain) {
    byte[] nonce = KeyGenerators.secureRandom(NONCE_BYTES).generateKey();
    try {
      byte[] sealed =
          cipher(Cipher.ENCRYPT_MODE, currentKeyId, nonce).doFinal(plain.getBytes(UTF_8));
      Base64.Encoder base64 = Base64.getEncoder();
      return currentPrefix() + base64.encodeToString(nonce) + ":" + base64.encodeToString(sealed);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot encrypt with AES-GCM", e);
    }
  }

  /**
   * Throws a {@link RefusedException} that says what to do if the text's key is gone or it is
   * damaged.
   */
  public String open(String sealed) {
    String[] parts = sealed.split(":", -1);
    if (parts.length != 4 || !parts[0].equals(VERSION)) {
      throw damaged();
    }
    if (!keysById.containsKey(parts[1])) {
      throw RefusedException.conflict(
          "A stored secret was encrypted with a key that Lopper no longer has (ID "
              + parts[1]
              + "). Add that key to LOPPER_ENCRYPTION_OLD_KEYS, or enter the secret again.");
    }
    try {
      Base64.Decoder base64 = Base64.getDecoder();
      Cipher cipher = cipher(Cipher.DECRYPT_MODE, parts[1], base64.decode(parts[2]));
      return new String(cipher.doFinal(base64.decode(parts[3])), UTF_8);
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw damaged();
    }
  }

  String currentKeyId() {
    return currentKeyId;
  }

  /** How every text that was sealed with the current key starts. */
  String currentPrefix() {
    return VERSION + ":" + currentKeyId + ":";
  }

  private Cipher cipher(int mode, String keyId, byte[] nonce) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, keysById.get(keyId), new GCMParameterSpec(TAG_BITS, nonce));
    return cipher;
  }

  private String addKey(String text) {
    // The salt is fixed because every replica must derive the same key from the text alone.
    byte[] salt = "lopper secrets v1".getBytes(UTF_8);
    PBEKeySpec spec = new PBEKeySpec(text.strip().toCharArray(), salt, STRETCH_ROUNDS, 256);
    try {
      byte[] key =
          SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256").generateSecret(spec).getEncoded();
      String id = Digests.sha256(key).substring(0, 8);
      keysById.put(id, new SecretKeySpec(key, "AES"));
      return id;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot derive the encryption key", e);
    }
  }

  private static RefusedException damaged() {
    return RefusedException.conflict("A stored secret is damaged. Enter it again.");
  }
}
