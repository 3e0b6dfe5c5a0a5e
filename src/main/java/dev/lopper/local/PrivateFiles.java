package dev.lopper.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Base64;
import org.springframework.security.crypto.keygen.KeyGenerators;

/** Files and folders that only their owner may read. */
final class PrivateFiles {

  private PrivateFiles() {}

  /** Returns the secret in the file, which on first use is 32 random bytes in base64. */
  static String readOrCreateSecret(Path file) throws IOException {
    if (Files.notExists(file)) {
      byte[] secret = KeyGenerators.secureRandom(32).generateKey();
      write(file, Base64.getEncoder().encodeToString(secret));
    }
    return Files.readString(file).strip();
  }

  /** Writes the whole text or nothing, even if the machine stops. */
  static void write(Path file, String text) throws IOException {
    // A temporary file is private from the moment it exists.
    Path temporary = Files.createTempFile(file.getParent(), "temporary", null);
    Files.write(temporary, text.getBytes(UTF_8), StandardOpenOption.WRITE, StandardOpenOption.SYNC);
    Files.move(temporary, file, StandardCopyOption.ATOMIC_MOVE);
  }

  /** Lets only the owner enter the folder, or run the program. */
  static void restrict(Path path) throws IOException {
    if (path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
      Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rwx------"));
    }
  }
}
