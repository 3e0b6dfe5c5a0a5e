package dev.lopper.access.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.access.Token;
import dev.lopper.access.Tokens;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.Forms;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.validation.Valid;
import jakarta.validation.constraints.NotNull;
import jakarta.validation.constraints.PositiveOrZero;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
@RequestMapping("/access/tokens")
@Requires(Role.ADMIN)
class TokenPages {
  /** Zero days means that the token never expires. */
  public record TokenForm(
      @NotNull String name, @NotNull Role role, @NotNull String tables, @PositiveOrZero int days) {}

  private final Tokens tokens;
  private final Clock clock;

  TokenPages(Tokens tokens, Clock clock) {
    this.tokens = tokens;
    this.clock = clock;
  }

  @GetMapping
  String list(Model model) {
    Map<Integer, String> lifetimes = new LinkedHashMap<>();
    List.of(7, 30, 90, 365).forEach(days -> lifetimes.put(days, "In " + days + " days"));
    lifetimes.put(0, "Never");
    model.addAttribute("lifetimes", lifetimes);
    model.addAttribute("roles", Role.values());
    model.addAttribute("tokens", tokens.list());
    model.addAttribute("hasConfiguredToken", tokens.hasConfiguredToken());
    model.addAttribute("now", clock.instant());
    return "access/tokens";
  }

  /** Answers with the page itself, since a redirect would store the secret in the session. */
  @PostMapping
  String create(@Valid TokenForm form, Model model, HttpServletResponse response) {
    List<String> tables = List.of(StringUtils.tokenizeToStringArray(form.tables(), ", \u00A0"));
    Instant expiry = form.days() == 0 ? null : clock.instant().plus(Duration.ofDays(form.days()));
    try {
      String name = Texts.orEmpty(form.name());
      if (find(name).isPresent()) {
        RefusedException.checkAll(
            () ->
                RefusedException.invalidIf(
                    true,
                    "name",
                    "A token named '" + name + "' exists. Revoke it, or pick another name."),
            () -> Tokens.checkTables(form.role(), tables));
      }
      model.addAttribute("issued", tokens.issue(name, form.role(), tables, expiry));
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      model.addAttribute("typed", form);
    }
    return list(model);
  }

  @PostMapping("/{name}/revoke")
  String revoke(
      @PathVariable String name, @RequestParam String createdAt, RedirectAttributes redirect) {
    if (find(name).filter(token -> !token.createdAt().toString().equals(createdAt)).isPresent()) {
      redirect.addFlashAttribute(
          "flashError", "A newer token has the name " + name + ", so nothing was revoked.");
    } else {
      tokens.revoke(name);
      redirect.addFlashAttribute("flash", "Revoked " + name + ".");
    }
    return "redirect:/access/tokens";
  }

  private Optional<Token> find(String name) {
    return tokens.list().stream().filter(token -> token.name().equals(name)).findFirst();
  }
}
