package dev.lopper.insight.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.insight.advice.Adviser;
import dev.lopper.insight.details.Inspector;
import dev.lopper.insight.details.TableDetails;
import dev.lopper.support.RefusedException;
import dev.lopper.table.ReplicatedTable;
import dev.lopper.table.Tables;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.servlet.mvc.support.RedirectAttributes;

@Controller
@RequestMapping("/tables/{name}")
class InspectionPages {
  private static final int PARTITIONS_LISTED = 8;

  private final Tables tables;
  private final Inspector inspector;
  private final Adviser adviser;

  InspectionPages(Tables tables, Inspector inspector, Adviser adviser) {
    this.tables = tables;
    this.inspector = inspector;
    this.adviser = adviser;
  }

  @GetMapping("/details")
  @Requires(Role.VIEWER)
  String details(@PathVariable String name, Model model) {
    ReplicatedTable table = tables.get(name);
    show(
        model,
        () -> {
          TableDetails details = TableDetails.of(inspector.inspect(table));
          model.addAttribute("details", details);
          model.addAttribute("chart", Charts.ofPartitions(details));
          model.addAttribute("listed", notable(details.partitions()));
        });
    return "insight/details";
  }

  @PostMapping("/details/refresh")
  @Requires(Role.EDITOR)
  String refresh(@PathVariable String name, RedirectAttributes redirect) {
    ReplicatedTable table = tables.get(name);
    try {
      BigQueryRefusals.run(() -> inspector.readSizes(table));
    } catch (RefusedException refusal) {
      redirect.addFlashAttribute("flashError", "The sizes could not be read. " + refusal.detail());
    }
    return "redirect:/tables/{name}/details";
  }

  @GetMapping("/advice")
  @Requires(Role.VIEWER)
  String advice(@PathVariable String name, Model model) {
    ReplicatedTable table = tables.get(name);
    show(model, () -> model.addAttribute("advice", adviser.advise(table)));
    return "insight/advice";
  }

  /** The table's header and tabs stay in view when BigQuery cannot be asked. */
  private static void show(Model model, Runnable addAttributes) {
    try {
      BigQueryRefusals.run(addAttributes);
    } catch (RefusedException refusal) {
      model.addAttribute("problem", refusal.detail());
    }
  }

  /** The most touched, then the largest, and always the two special ones. */
  private static List<TableDetails.PartitionFacts> notable(List<TableDetails.PartitionFacts> all) {
    Comparator<TableDetails.PartitionFacts> order =
        Comparator.comparingInt(TableDetails.PartitionFacts::merges)
            .thenComparing(each -> Objects.requireNonNullElse(each.bytes(), 0L));
    return Stream.concat(
            all.stream()
                .filter(each -> !each.special())
                .sorted(order.thenComparing(TableDetails.PartitionFacts::partition).reversed())
                .limit(PARTITIONS_LISTED),
            all.stream().filter(TableDetails.PartitionFacts::special))
        .toList();
  }
}
