package dev.lopper.access.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.access.User;
import dev.lopper.access.Users;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import dev.lopper.support.web.Forms;
import jakarta.servlet.http.HttpServletResponse;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
@RequestMapping("/access")
@Requires(Role.ADMIN)
class UserPages {
  private final Users users;

  UserPages(Users users) {
    this.users = users;
  }

  @GetMapping
  String list(Model model) {
    model.addAttribute("users", users.list());
    model.addAttribute("roles", Role.VIEWER.grantedBy());
    return "access/users";
  }

  @PostMapping
  String add(
      @RequestParam String name,
      @RequestParam Role role,
      @RequestParam String password,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    try {
      users.create(Texts.orEmpty(name), role, password);
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return list(model.addAttribute("typedName", name).addAttribute("typedRole", role));
    }
    redirect.addFlashAttribute("flash", "Added " + Texts.orEmpty(name) + ".");
    return "redirect:/access";
  }

  @GetMapping("/users/{name}")
  String show(@PathVariable String name, Model model) {
    User user = users.get(name);
    model.addAttribute("user", user).addAttribute("seen", state(user));
    model.addAttribute("roles", Role.VIEWER.grantedBy());
    return "access/user";
  }

  @PostMapping("/users/{name}")
  String change(
      @PathVariable String name,
      @RequestParam String seen,
      @RequestParam Role role,
      @RequestParam String password,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    try {
      users.save(unchanged(name, seen).name(), role, password.isEmpty() ? null : password);
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      boolean stale = refusal.reason() == RefusedException.Reason.PRECONDITION_FAILED;
      return show(name, stale ? model : model.addAttribute("typedRole", role));
    }
    redirect.addFlashAttribute("flash", "Saved " + name + ".");
    return "redirect:/access";
  }

  @PostMapping("/users/{name}/remove")
  String remove(
      @PathVariable String name,
      @RequestParam String seen,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    try {
      users.remove(unchanged(name, seen).name());
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return show(name, model);
    }
    redirect.addFlashAttribute("flash", "Removed " + name + ".");
    return "redirect:/access";
  }

  /**
   * An old page must not give back a role that was taken away, or act on a later user of the name.
   */
  private User unchanged(String name, String seen) {
    User user = users.get(name);
    if (!state(user).equals(seen)) {
      throw RefusedException.of(
          RefusedException.Reason.PRECONDITION_FAILED,
          "This user has changed since you opened the page, which now shows them as they are.");
    }
    return user;
  }

  private static String state(User user) {
    return user.role() + " " + user.createdAt();
  }
}
