package dev.lopper.operation;

import dev.lopper.support.StoredJson;
import java.util.function.UnaryOperator;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;

/** Rewrites what is stored of a table's operations. The caller has locked the table's state. */
@Service
@Transactional(propagation = Propagation.MANDATORY)
public class OperationRewriter {
  private final OperationStore store;

  OperationRewriter(OperationStore store) {
    this.store = store;
  }

  public <T> void requests(
      long tableId, OperationKind kind, Class<T> type, UnaryOperator<T> replacement) {
    for (Operation operation : store.ofKind(tableId, kind)) {
      store.replaceRequest(
          operation.id(), replacement.apply(StoredJson.read(operation.request(), type)));
    }
  }

  public <T> void results(
      long tableId, OperationKind kind, Class<T> type, UnaryOperator<T> replacement) {
    for (Operation operation : store.ofKind(tableId, kind)) {
      store
          .result(operation.id())
          .map(json -> replacement.apply(StoredJson.read(json, type)))
          .ifPresent(result -> store.replaceResult(operation.id(), result));
    }
  }
}
