package dev.lopper.access.web;

import dev.lopper.access.Actor;
import dev.lopper.access.Logins;
import dev.lopper.access.Passwords;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.access.Users;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Where anyone changes their own password. */
@Controller
@RequestMapping("/account")
@Requires(Role.VIEWER)
class AccountPage {
  private final Users users;
  private final Logins logins;

  AccountPage(Users users, Logins logins) {
    this.users = users;
    this.logins = logins;
  }

  @GetMapping
  String show(Model model) {
    model.addAttribute("user", users.get(Actor.currentName()));
    return "access/account";
  }

  @PostMapping
  String changePassword(
      @RequestParam String current,
      @RequestParam String password,
      @RequestParam String repeated,
      Model model,
      RedirectAttributes redirect,
      HttpServletRequest request,
      HttpServletResponse response) {
    String name = Actor.currentName();
    try {
      boolean known = logins.withPassword(name, current, request.getRemoteAddr()).isPresent();
      RefusedException.checkAll(
          () -> RefusedException.invalidIf(!known, "current", "That is not your current password."),
          () -> Passwords.check(password),
          () ->
              RefusedException.invalidIf(
                  !password.equals(repeated), "repeated", "The two new passwords differ."));
      Sessions.continueAs(users.changePassword(name, password), request, response);
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return show(model);
    }
    redirect.addFlashAttribute("flash", "Your password is changed.");
    return "redirect:/account";
  }
}
