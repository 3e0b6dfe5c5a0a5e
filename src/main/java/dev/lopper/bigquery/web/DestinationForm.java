package dev.lopper.bigquery.web;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.DestinationRequest;
import dev.lopper.support.RefusedException;
import dev.lopper.support.Texts;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.node.StringNode;

/** A destination's form as it was typed. The key travels apart, so that no page can show it. */
public record DestinationForm(
    @Nullable String name,
    @Nullable Long version,
    @Nullable String project,
    @Nullable String location,
    @Nullable String billingProject,
    @Nullable String stagingDataset,
    Destination.@Nullable Pricing pricing,
    @Nullable String pricePerTib,
    @Nullable String pricePerSlotHour) {
  static final DestinationForm EMPTY =
      new DestinationForm(null, null, null, "US", null, null, null, null, null);

  static DestinationForm of(Destination destination) {
    return new DestinationForm(
        destination.name(),
        destination.version(),
        destination.project(),
        destination.location(),
        destination.billingProject(),
        destination.stagingDataset(),
        destination.pricing(),
        destination.pricePerTib().toPlainString(),
        destination.pricePerSlotHour().toPlainString());
  }

  /** A null key keeps the stored one, and an empty key removes it. */
  DestinationRequest toRequest(@Nullable String key) {
    return new DestinationRequest(
        project,
        location,
        billingProject,
        stagingDataset,
        key == null ? null : StringNode.valueOf(key),
        pricing,
        price(pricePerTib),
        price(pricePerSlotHour));
  }

  /** Refuses the prices that are no numbers, which the request leaves out. */
  void checkPrices() {
    RefusedException.checkAll(
        () -> checkPrice("pricePerTib", pricePerTib),
        () -> checkPrice("pricePerSlotHour", pricePerSlotHour));
  }

  private static void checkPrice(String field, @Nullable String typed) {
    RefusedException.invalidIf(
        Texts.orNull(typed) != null && price(typed) == null,
        field,
        "Write the price in dollars, with a point: 6.25.");
  }

  private static @Nullable BigDecimal price(@Nullable String typed) {
    try {
      return new BigDecimal(Texts.orEmpty(typed).replaceFirst("^\\$\\s*", ""));
    } catch (NumberFormatException e) {
      return null;
    }
  }
}
