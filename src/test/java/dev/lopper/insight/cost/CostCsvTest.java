package dev.lopper.insight.cost;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.LocalDate;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CostCsvTest {
  @ParameterizedTest
  @ValueSource(strings = {"=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", "\r=1", " =1"})
  void textThatASpreadsheetWouldRunStartsWithAnApostrophe(String text) {
    assertThat(CostCsv.text(text).replace("\"", "")).isEqualTo("'" + text);
  }

  @Test
  void separatorsAndQuotesStayInsideTheirCell() {
    assertThat(CostCsv.text("a,\"b\";=c")).isEqualTo("\"a,\"\"b\"\";=c\"");
  }

  @Test
  void negativeSavingsStayNumericAndSmallAmountsHaveNoExponent() {
    Cost cost = new Cost(1, 5, 40, 7, 0.0000002, 20, 0, 20, -0.0000001, true, 0, false);

    assertThat(CostCsv.days(List.of(new Costs.Line(LocalDate.of(2026, 1, 2), "-A1", cost))))
        .endsWith("\r\n2026-01-02,'-A1,1,5,40,20,7,0.00000020,20,-20,-0.00000010,true,0\r\n");
  }
}
