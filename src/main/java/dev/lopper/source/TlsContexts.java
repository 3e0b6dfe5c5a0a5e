package dev.lopper.source;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Builds a source's TLS context from its pasted certificates, without writing them to a file. */
public final class TlsContexts {
  private static final char[] NO_PASSWORD = {};

  private TlsContexts() {}

  /** Unless it {@code verifies}, it encrypts without asking who the server is. The rest is PEM. */
  public static SSLContext of(
      boolean verifies,
      @Nullable String authorities,
      @Nullable String certificate,
      @Nullable String key) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(
          identity(certificate, key),
          verifies ? trusting(authorities) : new TrustManager[] {new AnyServer()},
          null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new SourceException("The source's certificates cannot be used: " + e.getMessage(), e);
    }
  }

  private static KeyManager[] identity(@Nullable String certificate, @Nullable String key)
      throws GeneralSecurityException, IOException {
    KeyStore store = emptyStore();
    if (certificate != null && key != null) {
      store.setKeyEntry(
          "client",
          Pem.key(key).orElseThrow(),
          NO_PASSWORD,
          Pem.certificates(certificate).toArray(X509Certificate[]::new));
    }
    KeyManagerFactory keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(store, NO_PASSWORD);
    return keys.getKeyManagers();
  }

  /** Without authorities of its own, a source trusts the JVM's. */
  private static TrustManager[] trusting(@Nullable String authorities)
      throws GeneralSecurityException, IOException {
    KeyStore store = null;
    if (authorities != null) {
      store = emptyStore();
      for (X509Certificate authority : Pem.certificates(authorities)) {
        store.setCertificateEntry("authority-" + store.size(), authority);
      }
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(store);
    return trust.getTrustManagers();
  }

  private static KeyStore emptyStore() throws GeneralSecurityException, IOException {
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    return store;
  }

  private static final class AnyServer implements X509TrustManager {
    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) {
      throw new UnsupportedOperationException("Lopper is only ever the client");
    }

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) {}

    @Override
    public X509Certificate[] getAcceptedIssuers() {
      return new X509Certificate[0];
    }
  }
}
