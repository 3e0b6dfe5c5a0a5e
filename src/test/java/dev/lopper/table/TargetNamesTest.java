package dev.lopper.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lopper.schema.TableName;
import dev.lopper.support.FieldProblem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TargetNamesTest {
  private final ValidationProblems findings = new ValidationProblems();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      emptyValue = "",
      textBlock =
          """
      shop            | Orders
      `shop`          | `Orders`
      acme-1.shop     | Orders
      `acme-1:shop`   | Orders
      ''              | shop.Orders
      ''              | acme-1.shop.Orders
      ''              | acme-1:shop.Orders
      ''              | ACME-1.shop.Orders
      shop            | `acme-1.shop.Orders`
      ''              | `acme-1:shop.Orders`;
      ''              | `acme-1`.`shop`.`Orders`
      ''              | `acme-1` . shop . Orders
      ''              | [acme-1:shop.Orders]
      ''              | "acme-1.shop.Orders"
      """)
  void aNameIsReadHoweverItWasPasted(String dataset, String table) {
    assertThat(new TargetNames("acme-1", findings).read(dataset, table))
        .contains(new TableName("acme-1", "shop", "Orders"));
  }

  @Test
  void aProjectMayHaveADomain() {
    assertThat(
            new TargetNames("example.com:acme", findings).read("", "example.com:acme:shop.Orders"))
        .contains(new TableName("example.com:acme", "shop", "Orders"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ''         | other.shop.Orders | table   | is not in acme-1
      crm        | shop.Orders       | table   | is not in acme-1.crm
      other.shop | Orders            | dataset | not a dataset of acme-1
      ''         | Orders            | dataset | Name the dataset
      shop       | Or`de`rs          | table   | only letters
      ''         | shop.Or`ders      | table   | only letters
      shop       | Orders$20260101   | table   | only letters
      """)
  void aNameOfSomethingElseIsRefusedWithItsCause(
      String dataset, String table, String field, String cause) {
    assertThat(new TargetNames("acme-1", findings).read(dataset, table)).isEmpty();

    FieldProblem problem = findings.errors().get(0);
    assertThat(problem.field()).isEqualTo(field);
    assertThat(problem.message()).contains(cause);
  }
}
