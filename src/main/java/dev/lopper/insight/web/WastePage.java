package dev.lopper.insight.web;

import static dev.lopper.insight.web.WasteRoutes.DEFAULT_DAYS;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.waste.WasteSurveys;
import dev.lopper.support.RefusedException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
class WastePage {
  private final WasteSurveys wasteSurveys;
  private final DestinationChoice choice;

  WastePage(WasteSurveys wasteSurveys, DestinationChoice choice) {
    this.wasteSurveys = wasteSurveys;
    this.choice = choice;
  }

  @GetMapping("/destinations/waste")
  @Requires(Role.VIEWER)
  String show(
      @RequestParam(required = false) @Nullable String destination,
      @RequestParam(defaultValue = DEFAULT_DAYS) int days,
      Model model) {
    choice
        .offer(destination, model)
        .ifPresent(name -> model.addAttribute("report", wasteSurveys.report(name, days)));
    model.addAttribute("days", days);
    model.addAttribute("periods", Periods.including(days, 1, 7, 30, 180));
    return "insight/waste";
  }

  @PostMapping("/destinations/waste/refresh")
  @Requires(Role.EDITOR)
  String refresh(
      @RequestParam String destination, @RequestParam int days, RedirectAttributes redirect) {
    try {
      BigQueryRefusals.run(() -> wasteSurveys.refresh(destination, days));
    } catch (RefusedException refusal) {
      redirect.addFlashAttribute("flashError", "The jobs could not be read. " + refusal.detail());
    }
    redirect.addAttribute("destination", destination).addAttribute("days", days);
    return "redirect:/destinations/waste";
  }
}
