package dev.lopper.bigquery.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.ConnectionCheck;
import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationRequest;
import dev.lopper.bigquery.Destinations;
import dev.lopper.support.RefusedException;
import dev.lopper.support.RefusedException.Reason;
import dev.lopper.support.Texts;
import dev.lopper.support.web.Forms;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

/** Links end in {@code /settings}, since a destination may have the name of another page. */
@Controller
@RequestMapping("/destinations")
class DestinationPages {
  private static final String PAGE = "destination/edit";

  private final Destinations destinations;
  private final ConnectionCheck connectionCheck;

  DestinationPages(Destinations destinations, ConnectionCheck connectionCheck) {
    this.destinations = destinations;
    this.connectionCheck = connectionCheck;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  String list(Model model) {
    model.addAttribute("destinations", destinations.all());
    return "destination/list";
  }

  @GetMapping("/new")
  @Requires(Role.ADMIN)
  String blank(Model model) {
    model.addAttribute("form", DestinationForm.EMPTY);
    return PAGE;
  }

  @PostMapping
  @Requires(Role.ADMIN)
  String add(
      @ModelAttribute("form") DestinationForm form,
      @RequestParam(defaultValue = "") String serviceAccountKey,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    String name = Texts.orEmpty(form.name());
    try {
      DestinationRequest request = form.toRequest(Texts.orNull(serviceAccountKey));
      RefusedException.checkAll(
          () ->
              RefusedException.invalidIf(
                  destinations.find(name).isPresent(),
                  "name",
                  "A destination named '" + name + "' exists already."),
          () -> destinations.preview(name, request),
          form::checkPrices);
      destinations.save(name, request);
    } catch (RefusedException refusal) {
      return refused(refusal, serviceAccountKey, model, response);
    }
    redirect.addAttribute("name", name);
    redirect.addFlashAttribute("flash", "Added " + name + ". Test its connection next.");
    return "redirect:/destinations/{name}/settings";
  }

  @GetMapping({"/{name}", "/{name}/settings"})
  @Requires(Role.VIEWER)
  String show(@PathVariable String name, Model model) {
    Destination destination = destinations.get(name);
    model.addAttribute("destination", destination);
    model.addAttribute("form", DestinationForm.of(destination));
    return PAGE;
  }

  @PostMapping("/{name}/settings")
  @Requires(Role.ADMIN)
  String save(
      @PathVariable String name,
      @ModelAttribute("form") DestinationForm form,
      @RequestParam(defaultValue = "") String serviceAccountKey,
      @RequestParam(defaultValue = "false") boolean removeKey,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    Destination current = destinations.get(name);
    String key = Texts.orNull(serviceAccountKey);
    try {
      requireVersion(current, form.version());
      DestinationRequest request = form.toRequest(key == null && removeKey ? "" : key);
      RefusedException.checkAll(
          () ->
              RefusedException.invalidIf(
                  key != null && removeKey,
                  "serviceAccountKey",
                  "Either paste a new key or remove the key, not both."),
          () -> destinations.preview(name, request),
          form::checkPrices);
      destinations.save(name, request);
    } catch (RefusedException refusal) {
      model.addAttribute("destination", current).addAttribute("removeKey", removeKey);
      return refused(refusal, serviceAccountKey, model, response);
    }
    redirect.addFlashAttribute("flash", "Saved " + name + ".");
    return "redirect:/destinations/{name}/settings";
  }

  @PostMapping("/{name}/test")
  @Requires(Role.ADMIN)
  String test(
      @PathVariable String name, @RequestParam(defaultValue = "") String dataset, Model model) {
    model.addAttribute("report", connectionCheck.run(name, Texts.orNull(dataset)));
    return "destination/report :: checks";
  }

  @PostMapping("/{name}/delete")
  @Requires(Role.ADMIN)
  String delete(
      @PathVariable String name,
      @RequestParam long version,
      Model model,
      RedirectAttributes redirect,
      HttpServletResponse response) {
    try {
      requireVersion(destinations.get(name), version);
      destinations.delete(name);
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      return show(name, model);
    }
    redirect.addFlashAttribute("flash", "Deleted " + name + ".");
    return "redirect:/destinations";
  }

  private static void requireVersion(Destination current, @Nullable Long seen) {
    if (!Objects.equals(seen, current.version())) {
      throw RefusedException.of(
          Reason.PRECONDITION_FAILED,
          "This destination has changed since you opened it. Open it again, and redo your edit.");
    }
  }

  private static String refused(
      RefusedException refusal, String key, Model model, HttpServletResponse response) {
    Forms.refuse(refusal, model, response);
    model.addAttribute("keyDropped", !key.isBlank());
    return PAGE;
  }
}
