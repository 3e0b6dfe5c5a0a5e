package dev.lopper.access.web;

import dev.lopper.access.AuditLog;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.support.PageRequest;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.util.StringUtils;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;

@Controller
@Requires(Role.ADMIN)
class AuditPage {
  private static final int ENTRIES_SHOWN = 25;

  private final AuditLog audit;

  AuditPage(AuditLog audit) {
    this.audit = audit;
  }

  @GetMapping("/audit")
  String show(
      AuditLog.Filter filter,
      @RequestParam(required = false) @Nullable String cursor,
      Model model) {
    Map<String, String> kinds = new LinkedHashMap<>(Map.of("", "Any"));
    audit.subjectKinds().forEach(kind -> kinds.put(kind, StringUtils.capitalize(kind)));
    model.addAttribute("kinds", kinds);
    model.addAttribute("entries", audit.list(filter, new PageRequest(cursor, ENTRIES_SHOWN)));
    return "access/audit";
  }
}
