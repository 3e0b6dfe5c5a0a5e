package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.bigquery.Price;
import dev.lopper.bigquery.Pricing;
import dev.lopper.insight.assumption.AssumptionChecks;
import dev.lopper.support.RefusedException;
import dev.lopper.support.web.Forms;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@RequestMapping("/destinations/{name}/assumptions")
class AssumptionPage {
  private final AssumptionChecks checks;

  AssumptionPage(AssumptionChecks checks) {
    this.checks = checks;
  }

  @GetMapping
  @Requires(Role.VIEWER)
  String show(@PathVariable String name, Model model) {
    Price price = checks.price(name);
    model
        .addAttribute("name", name)
        .addAttribute("price", price)
        .addAttribute("check", checks.latest(name));
    model.mergeAttributes(Map.of("cap", price.estimatedBytes() / Pricing.MIB));
    return "destination/assumptions";
  }

  @PostMapping
  @Requires(Role.EDITOR)
  String start(
      @PathVariable String name,
      @RequestParam(name = "maximumBytesBilled", defaultValue = "") String cap,
      Model model,
      HttpServletResponse response) {
    try {
      checks.start(name, bytes(cap.strip()), null);
    } catch (RefusedException refusal) {
      Forms.refuse(refusal, model, response);
      model.addAttribute("cap", cap);
      return show(name, model);
    }
    return "redirect:/destinations/{name}/assumptions";
  }

  private static @Nullable Long bytes(String mebibytes) {
    if (!mebibytes.matches("\\d{0,9}")) {
      throw RefusedException.invalid(
          "maximumBytesBilled", "Write a whole number of MiB, such as 500.");
    }
    return mebibytes.isEmpty() ? null : Long.parseLong(mebibytes) * Pricing.MIB;
  }
}
