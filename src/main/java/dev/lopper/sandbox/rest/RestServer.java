package dev.lopper.sandbox.rest;

import com.sun.net.httpserver.HttpServer;
import dev.lopper.sandbox.fault.Faults;
import dev.lopper.sandbox.job.JobRunner;
import dev.lopper.sandbox.store.DuckDatabase;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.util.concurrent.Executor;

/** The HTTP server, on loopback only. */
public final class RestServer implements AutoCloseable {
  private static final int BACKLOG = 256;

  private final HttpServer server;
  private final UploadsApi uploads;

  public RestServer(
      int port,
      Executor executor,
      DuckDatabase database,
      JobRunner jobs,
      Faults faults,
      Path uploadDirectory)
      throws IOException {
    // Otherwise each small reply waits some 40 ms for the client's acknowledgement.
    System.setProperty("sun.net.httpserver.nodelay", "true");
    Router router = new Router(faults);
    new DatasetsApi(database).addTo(router);
    new TablesApi(database, faults).addTo(router);
    new TableDataApi(database, jobs, faults).addTo(router);
    new RowPoliciesApi(database).addTo(router);
    new JobsApi(database, jobs).addTo(router);
    new FaultsApi(faults).addTo(router);
    uploads = new UploadsApi(router, jobs, uploadDirectory);
    uploads.addRoutes();
    InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
    server = HttpServer.create(new InetSocketAddress(loopback, port), BACKLOG);
    server.createContext("/", router);
    server.setExecutor(executor);
    server.start();
  }

  public URI url() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  public void forgetOldUploads() {
    uploads.forgetOld();
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
