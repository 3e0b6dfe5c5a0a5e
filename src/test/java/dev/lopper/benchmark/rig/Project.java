package dev.lopper.benchmark.rig;

import com.google.auth.Credentials;
import com.google.cloud.NoCredentials;
import com.google.cloud.bigquery.BigQuery;
import com.google.cloud.bigquery.BigQueryOptions;

/**
 * Where tables are made and jobs are run.
 *
 * @param destination the name under which Lopper knows it
 */
public record Project(
    String destination,
    String id,
    String billingId,
    String location,
    String url,
    Credentials credentials) {

  public static Project sandbox(String url) {
    return new Project("sandbox", "sandbox", "sandbox", "US", url, NoCredentials.getInstance());
  }

  BigQuery connect() {
    return BigQueryOptions.newBuilder()
        .setProjectId(billingId)
        .setCredentials(credentials)
        .setHost(url)
        .setLocation(location)
        .build()
        .getService();
  }

  @Override
  public String toString() {
    return id;
  }
}
