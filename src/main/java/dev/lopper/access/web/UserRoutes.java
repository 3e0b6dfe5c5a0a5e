package dev.lopper.access.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.access.User;
import dev.lopper.access.Users;
import dev.lopper.support.Page;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

@RestController
@RequestMapping("/api/v1/users")
@Requires(Role.ADMIN)
@Tag(name = "Access")
class UserRoutes {
  record UserRequest(@NotNull Role role, @Nullable String password) {
    @Override
    public String toString() {
      return "UserRequest[" + role + "]";
    }
  }

  private final Users users;

  UserRoutes(Users users) {
    this.users = users;
  }

  @GetMapping
  @Operation(summary = "List the users")
  Page<User> listUsers() {
    return Page.whole(users.list());
  }

  @GetMapping("/{name}")
  @Operation(summary = "Get a user")
  User getUser(@PathVariable String name) {
    return users.get(name);
  }

  @PutMapping("/{name}")
  @Operation(summary = "Create or change a local user; without a password, they keep theirs")
  ResponseEntity<User> putUser(@PathVariable String name, @Valid @RequestBody UserRequest request) {
    Users.Saved saved = users.save(name, request.role(), request.password());
    return ResponseEntity.status(saved.created() ? HttpStatus.CREATED : HttpStatus.OK)
        .body(saved.user());
  }

  @DeleteMapping("/{name}")
  @ResponseStatus(HttpStatus.NO_CONTENT)
  @Operation(summary = "Remove a user, and end their sessions")
  void removeUser(@PathVariable String name) {
    users.remove(name);
  }
}
