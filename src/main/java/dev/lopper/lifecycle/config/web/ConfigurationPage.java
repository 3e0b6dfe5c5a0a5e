package dev.lopper.lifecycle.config.web;

import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.lifecycle.PlanStep;
import dev.lopper.lifecycle.config.ConfigurationFile;
import dev.lopper.lifecycle.config.ConfigurationReport;
import dev.lopper.lifecycle.config.Configurator;
import dev.lopper.lifecycle.config.Difference;
import dev.lopper.lifecycle.config.Export;
import dev.lopper.lifecycle.config.StartupFile;
import dev.lopper.support.FieldProblem;
import dev.lopper.support.RefusedException;
import dev.lopper.support.StoredJson;
import dev.lopper.support.web.SentBody;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.ContentDisposition;
import org.springframework.http.HttpHeaders;
import org.springframework.http.ResponseEntity;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.multipart.MultipartFile;

/** The form stays in the browser and only the report is swapped, so no secret is sent back. */
@Controller
@RequestMapping("/configuration")
@Requires(Role.VIEWER)
class ConfigurationPage {
  private final Export export;
  private final Configurator configurator;
  private final StartupFile startupFile;

  ConfigurationPage(Export export, Configurator configurator, StartupFile startupFile) {
    this.export = export;
    this.configurator = configurator;
    this.startupFile = startupFile;
  }

  @GetMapping
  String show(Model model) {
    model.addAttribute("startup", startupFile.state().orElse(null));
    return "configuration/page";
  }

  /** On request only, since it grows with every table. */
  @GetMapping("/current")
  String current(Model model) {
    model.addAttribute("text", export.yaml());
    return "fragments/ui :: codeBlock";
  }

  @GetMapping("/download")
  ResponseEntity<String> download() {
    return ResponseEntity.ok()
        .contentType(ConfigurationRoutes.YAML)
        .header(
            HttpHeaders.CONTENT_DISPOSITION,
            ContentDisposition.attachment().filename("lopper.yaml").build().toString())
        .body(export.yaml());
  }

  /** Previews; or, given the fingerprint of a preview, applies if that still holds. */
  @PostMapping
  @Requires(Role.ADMIN)
  String submit(
      @RequestParam(defaultValue = "") String yaml,
      @RequestParam(required = false) @Nullable MultipartFile upload,
      @RequestParam(defaultValue = "false") boolean prune,
      @RequestParam(required = false) @Nullable String previewed,
      Model model)
      throws IOException {
    ConfigurationFile file;
    try {
      file = ConfigurationFile.uploaded(text(yaml, upload));
    } catch (RefusedException refusal) {
      List<FieldProblem> errors = refusal.problemsOrDetail();
      return report(new ConfigurationReport(false, List.of(), 0, errors, List.of()), model);
    }
    if (previewed == null) {
      return report(configurator.preview(file, prune), model);
    }
    ConfigurationReport report =
        configurator.apply(file, prune, changes -> fingerprint(changes).equals(previewed));
    model.addAttribute("outdated", !report.applied() && report.errors().isEmpty());
    model.addAttribute("exported", report.applied() ? export.yaml() : null);
    return report(report, model);
  }

  private static String report(ConfigurationReport report, Model model) {
    model.addAttribute("report", report);
    model.addAttribute("fingerprint", fingerprint(report.changes()));
    model.addAttribute(
        "deletions",
        report.changes().stream()
            .filter(each -> each.action() == Difference.Action.DELETE)
            .count());
    return "configuration/report :: report";
  }

  private static String text(String pasted, @Nullable MultipartFile upload) throws IOException {
    if (upload == null || upload.isEmpty()) {
      return pasted;
    }
    if (!pasted.isBlank()) {
      throw RefusedException.invalid("", "Paste the text or choose a file, not both.");
    }
    return SentBody.textOf(upload.getInputStream());
  }

  private static String fingerprint(List<Difference> changes) {
    // A plan's messages count pending changes, which come and go.
    List<List<Object>> lasting =
        changes.stream()
            .map(
                each ->
                    List.<Object>of(
                        each.kind(),
                        each.name(),
                        each.action(),
                        each.fields(),
                        each.plan().stream().map(PlanStep::kind).toList()))
            .toList();
    return UUID.nameUUIDFromBytes(StoredJson.write(lasting).getBytes(StandardCharsets.UTF_8))
        .toString();
  }
}
