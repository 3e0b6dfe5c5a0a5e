package dev.lopper.access.web;

import dev.lopper.access.AuditEntry;
import dev.lopper.access.AuditLog;
import dev.lopper.access.Requires;
import dev.lopper.access.Role;
import dev.lopper.support.Page;
import dev.lopper.support.PageRequest;
import io.swagger.v3.oas.annotations.Operation;
import io.swagger.v3.oas.annotations.tags.Tag;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
@Requires(Role.ADMIN)
@Tag(name = "Access")
class AuditRoutes {
  private final AuditLog audit;

  AuditRoutes(AuditLog audit) {
    this.audit = audit;
  }

  @GetMapping("/api/v1/audit")
  @Operation(summary = "Read the audit log, newest first")
  Page<AuditEntry> listAuditEntries(AuditLog.Filter filter, PageRequest page) {
    return audit.list(filter, page);
  }
}
