package dev.lopper.insight.web;

import dev.lopper.bigquery.Destination;
import dev.lopper.bigquery.Destinations;
import dev.lopper.support.Texts;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import org.springframework.ui.Model;

/** Fills a page's select of destinations. */
@Component
class DestinationChoice {
  private final Destinations destinations;

  DestinationChoice(Destinations destinations) {
    this.destinations = destinations;
  }

  /** The one asked for; failing that the sandbox, or else the first. Empty if there is none. */
  Optional<String> offer(@Nullable String asked, Model model) {
    List<String> names = destinations.all().stream().map(Destination::name).toList();
    Optional<String> chosen =
        Optional.ofNullable(Texts.orNull(asked))
            .map(name -> destinations.get(name).name())
            .or(() -> names.stream().filter(Destination.SANDBOX::equals).findFirst())
            .or(() -> names.stream().findFirst());
    model.addAttribute("destinations", names);
    model.addAttribute("destination", chosen.orElse(null));
    return chosen;
  }
}
