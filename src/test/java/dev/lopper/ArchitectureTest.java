package dev.lopper;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.context.annotation.Lazy;
import org.springframework.stereotype.Controller;

class ArchitectureTest {
  /** A feature may use only those before it. */
  static final List<String> FEATURES =
      List.of(
          "schema",
          "change",
          "support",
          "access",
          "bigquery",
          "table",
          "inbox",
          "run",
          "merge",
          "source",
          "operation",
          "lifecycle",
          "sync",
          "insight",
          "monitoring",
          "web",
          "sandbox",
          "local");

  private static final JavaClasses CODE =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .importPackages("dev.lopper");

  private static String[] packages(List<String> features) {
    return features.stream().map(name -> "dev.lopper." + name + "..").toArray(String[]::new);
  }

  @Test
  void everyClassBelongsToAFeature() {
    String[] allowed =
        Stream.concat(Stream.of("dev.lopper"), Stream.of(packages(FEATURES)))
            .toArray(String[]::new);
    classes().should().resideInAnyPackage(allowed).check(CODE);
  }

  @Test
  void featuresDependOneWay() {
    for (int i = 1; i < FEATURES.size(); i++) {
      noClasses()
          .that()
          .resideInAnyPackage(packages(FEATURES.subList(0, i)))
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(packages(FEATURES.subList(i, FEATURES.size())))
          .check(CODE);
    }
  }

  @Test
  void theSandboxUsesNoOtherFeature() {
    noClasses()
        .that()
        .resideInAPackage("dev.lopper.sandbox..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            packages(FEATURES.stream().filter(name -> !name.equals("sandbox")).toList()))
        .check(CODE);
  }

  @Test
  void valuesKnowNothingOfSpringOrTheOutsideWorld() {
    noClasses()
        .that()
        .resideInAnyPackage(packages(List.of("schema", "change")))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(
            "org.springframework..", "jakarta..", "java.sql..", "java.net..", "java.nio.file..")
        .check(CODE);
  }

  @Test
  void onlyTheBigQueryFeatureUsesGooglesClient() {
    noClasses()
        .that()
        .resideOutsideOfPackage("dev.lopper.bigquery..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.cloud..", "com.google.auth..", "com.google.api..")
        .check(CODE);
  }

  /** Spring MVC uses Jackson 3, and would serve a Jackson 2 tree as garbage with status 200. */
  @Test
  void nothingUsesJackson2() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAPackage("com.fasterxml.jackson.databind..")
        .check(CODE);
  }

  @Test
  void controllersLiveInWebPackages() {
    classes()
        .that()
        .areMetaAnnotatedWith(Controller.class)
        .should()
        .resideInAPackage("..web..")
        .check(CODE);
  }

  /** It hides a cycle between beans, and so a call to a package above. */
  @Test
  void nothingLooksBeansUpLate() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(ObjectProvider.class, Lazy.class)
        .check(CODE);
  }

  @Test
  void exceptionsSayThatTheyAre() {
    classes()
        .that()
        .areAssignableTo(RuntimeException.class)
        .should()
        .haveSimpleNameEndingWith("Exception")
        .check(CODE);
  }

  @Test
  void noTwoClassesShareAName() {
    assertThat(
            CODE.stream()
                .filter(JavaClass::isTopLevelClass)
                .map(JavaClass::getSimpleName)
                .filter(name -> !name.equals("package-info")))
        .doesNotHaveDuplicates();
  }
}
