package dev.lopper.table;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.swagger.v3.oas.annotations.media.Schema;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The columns that are stored as hashes. Their secret is in {@link HashingSecrets} alone. */
public record Hashing(
    List<String> columns,
    @Schema(description = "Rises whenever the secret is replaced.") int version) {
  public Hashing {
    columns = List.copyOf(columns);
  }

  /** The same as a user gives it. */
  @Schema(name = "HashingRequest")
  @JsonIgnoreProperties("version")
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record Request(
      @Nullable List<@Nullable String> columns,
      @Schema(
              description = "The key of the HMAC. If left out, the stored one is kept.",
              accessMode = Schema.AccessMode.WRITE_ONLY)
          @Nullable String secret) {
    @Override
    public String toString() {
      return "Hashing" + columns;
    }
  }
}
