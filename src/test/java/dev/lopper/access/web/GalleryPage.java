package dev.lopper.access.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.support.RefusedException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;

/** A page of the design system's components, served only under test. */
@Controller
@RequestMapping("/gallery")
@Requires(Role.VIEWER)
class GalleryPage {
  private final AtomicInteger renderings = new AtomicInteger();

  @GetMapping
  String show(Model model) {
    model.addAttribute("rendering", renderings.incrementAndGet());
    model.addAttribute(
        "bytesChart",
        Map.of(
            "unit", "bytes",
            "x", List.of(1893456000, 1893456300, 1893456600),
            "series",
                List.of(
                    Map.of(
                        "label", "Billed", "values", List.of(5670000000L, 5680000000L, 94000000))),
            "marks", List.of(Map.of("at", 1893456450, "label", "<Predicate> \"on\""))));
    return "gallery";
  }

  @GetMapping("/region")
  String region(Model model) {
    return show(model) + " :: #region";
  }

  @PostMapping
  String refuse() {
    throw RefusedException.conflict("<b>Not now.</b>");
  }
}
