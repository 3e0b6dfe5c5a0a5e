package dev.lopper.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SettingsBuilderTest {
  // Fields are copied by name, so one that either record lacked would be dropped silently.
  @Test
  void aRequestHasEverySettingAndOnlyTwoFieldsThatAreNotStored() {
    assertThat(names(TableRequest.class))
        .containsExactlyElementsOf(
            Stream.concat(
                    names(TableSettings.class).stream(), Stream.of("targetOnlyRows", "confirm"))
                .toList());
  }

  @Test
  void aNestedFieldChangesAloneAndUnsettingOneCreatesNoParent() {
    TableRequest request =
        SettingsBuilder.empty()
            .with("source", new SourceRef("shop", "orders", null, true))
            .with("source.table", "customers")
            .with("source.backfill", null)
            .with("mergePredicate.column", null)
            .toRequest();

    assertThat(request.source()).isEqualTo(new SourceRef("shop", "customers", null, null));
    assertThat(request.mergePredicate()).isNull();
  }

  @Test
  void aMisspeltSettingIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> SettingsBuilder.empty().with("onTruncat", "HOLD"))
        .withMessageContaining("onTruncat");
  }

  private static List<String> names(Class<? extends Record> type) {
    return Stream.of(type.getRecordComponents()).map(RecordComponent::getName).toList();
  }
}
