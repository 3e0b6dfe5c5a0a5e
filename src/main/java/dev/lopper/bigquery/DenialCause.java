package dev.lopper.bigquery;

import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The causes of an {@code accessDenied} that Lopper's usual roles do not remove. Only BigQuery's
 * words tell them apart.
 */
enum DenialCause {
  SERVICE_PERIMETER(
      "vpc service controls|organization's policy",
      "A VPC Service Controls perimeter or an organization policy blocks the call. Ask its administrator to admit Lopper's account and network."),
  ENCRYPTION_KEY(
      "cloud kms|cloudkms\\.",
      "Grant the project's BigQuery encryption service account roles/cloudkms.cryptoKeyEncrypterDecrypter on the table's key, and check that the key is enabled."),
  SETTING_TAGS(
      "tables\\.setcategory",
      "Setting a policy tag needs bigquery.tables.setCategory. Grant Lopper's account roles/bigquery.dataOwner on the dataset."),
  POLICY_TAG(
      "policy tag|fine-grained reader|finegrainedget",
      "Make Lopper's account a Fine-Grained Reader (roles/datacatalog.categoryFineGrainedReader) of the column's policy tag."),
  ROW_POLICY(
      "row[ -]access polic|row[ -]level (security|access)",
      "Grant Lopper's account a row access policy with FILTER USING (TRUE) on the table."),
  SCOPES(
      "insufficient authentication scopes",
      "Give the machine that Lopper runs on the bigquery or cloud-platform access scope, or give the destination a service-account key.");

  private final Pattern words;
  private final String advice;

  DenialCause(String words, String advice) {
    this.words = Pattern.compile(words, Pattern.CASE_INSENSITIVE);
    this.advice = advice;
  }

  static Optional<DenialCause> in(String message) {
    return Stream.of(values()).filter(cause -> cause.words.matcher(message).find()).findFirst();
  }

  String advice() {
    return advice;
  }
}
