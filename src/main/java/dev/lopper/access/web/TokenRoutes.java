package dev.lopper.access.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.access.Token;
import dev.lopper.access.Tokens;
import dev.lopper.access.Tokens.IssuedToken;
import dev.lopper.support.Page;
import dev.lopper.support.RefusedException;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/tokens")
@Requires(Role.ADMIN)
@Tag(name = "Access")
class TokenRoutes {
  record TokenRequest(
      @NotNull String name,
      @NotNull Role role,
      @Nullable List<@NotNull String> tables,
      @Nullable Instant expiresAt) {}

  private final Tokens tokens;

  TokenRoutes(Tokens tokens) {
    this.tokens = tokens;
  }

  @GetMapping
  @Operation(summary = "List the tokens, without their secrets")
  Page<Token> listTokens() {
    return Page.whole(tokens.list());
  }

  @PostMapping
  @ResponseStatus(HttpStatus.CREATED)
  @Operation(summary = "Create a token; its secret is in this reply only")
  IssuedToken createToken(@Valid @RequestBody TokenRequest request) {
    List<String> tables = request.tables();
    if (tables != null && tables.isEmpty() && request.role() == Role.INGEST) {
      // A script whose list came out empty did not mean to allow everything.
      throw RefusedException.invalid(
          "tables", "Name at least one table, or leave this out to allow all.");
    }
    return tokens.issue(
        request.name(),
        request.role(),
        Objects.requireNonNullElse(tables, List.of()),
        request.expiresAt());
  }

  @DeleteMapping("/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Revoke a token at once")
  void revokeToken(@PathVariable String name) {
    tokens.revoke(name);
  }
}
