package dev.lopper.bigquery;

import dev.lopper.support.FieldProblem;
import dev.lopper.support.Names;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Fills in the defaults of a request for a destination, and checks it. It does no I/O. */
final class DestinationRules {
  static final BigDecimal DEFAULT_PRICE_PER_TIB = new BigDecimal("6.25");
  static final BigDecimal DEFAULT_PRICE_PER_SLOT_HOUR = new BigDecimal("0.06");
  private static final BigDecimal HIGHEST_PRICE = BigDecimal.valueOf(1_000_000);

  private DestinationRules() {}

  /** What saving the request over {@code old} would give. Refuses with every fault that it has. */
  static Destination read(String name, DestinationRequest request, Optional<Destination> old) {
    boolean modelled = old.map(Destination::modelled).orElse(false);
    List<FieldProblem> problems = new ArrayList<>();
    if (!Names.valid(name)) {
      problems.add(new FieldProblem("name", Names.RULE));
    }
    String account = old.map(Destination::serviceAccount).orElse(null);
    String key = request.keyText();
    if (key != null) {
      account = key.isEmpty() ? null : accountIn(key, modelled, problems);
    }
    Destination destination =
        new Destination(
            name,
            Texts.orEmpty(request.project()),
            Texts.orEmpty(request.location()),
            Texts.orNull(request.billingProject()),
            Texts.orNull(request.stagingDataset()),
            account,
            Objects.requireNonNullElse(request.pricing(), Destination.Pricing.ON_DEMAND),
            Objects.requireNonNullElse(request.pricePerTib(), DEFAULT_PRICE_PER_TIB),
            Objects.requireNonNullElse(request.pricePerSlotHour(), DEFAULT_PRICE_PER_SLOT_HOUR),
            modelled,
            old.map(Destination::version).orElse(0L));
    check(destination, problems);
    if (!problems.isEmpty()) {
      throw RefusedException.invalid(problems);
    }
    return destination;
  }

  private static @Nullable String accountIn(
      String key, boolean modelled, List<FieldProblem> problems) {
    Optional<String> account =
        modelled ? Optional.empty() : DestinationClients.serviceAccountIn(key);
    if (account.isEmpty()) {
      problems.add(
          new FieldProblem(
              "serviceAccountKey",
              modelled
                  ? "The sandbox is sent no credentials. Add a destination for your own project."
                  : "This is not a service account's key. Paste the whole JSON key file."));
    }
    return account.orElse(null);
  }

  private static void check(Destination destination, List<FieldProblem> problems) {
    String projectAdvice = "Give a Google Cloud project's ID, such as my-project-123.";
    if (!ResourceNames.project(destination.project())) {
      problems.add(new FieldProblem("project", projectAdvice));
    }
    if (destination.billingProject() != null && !ResourceNames.project(destination.jobProject())) {
      problems.add(new FieldProblem("billingProject", projectAdvice));
    }
    if (!ResourceNames.location(destination.location())) {
      problems.add(
          new FieldProblem("location", "Give the datasets' location: US, EU or a region."));
    }
    String staging = destination.stagingDataset();
    if (staging != null && !ResourceNames.dataset(staging)) {
      problems.add(
          new FieldProblem("stagingDataset", "A dataset's name has only letters, digits and '_'."));
    }
    checkPrice("pricePerTib", destination.pricePerTib(), problems);
    checkPrice("pricePerSlotHour", destination.pricePerSlotHour(), problems);
  }

  private static void checkPrice(String field, BigDecimal price, List<FieldProblem> problems) {
    if (price.signum() < 0 || price.compareTo(HIGHEST_PRICE) > 0 || price.scale() > 10) {
      problems.add(
          new FieldProblem(field, "A price is from 0 to 1,000,000, with 10 decimals at most."));
    }
  }
}
