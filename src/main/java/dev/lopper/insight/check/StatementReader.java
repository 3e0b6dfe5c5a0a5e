package dev.lopper.insight.check;

import java.util.List;
import net.sf.jsqlparser.statement.Statement;
import net.sf.jsqlparser.statement.delete.Delete;
import net.sf.jsqlparser.statement.insert.Insert;
import net.sf.jsqlparser.statement.merge.Merge;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.update.Update;
import net.sf.jsqlparser.statement.update.UpdateSet;

/** Finds the scans and filters in a statement of any kind that reads tables. */
record StatementReader(TableScans scans) {

  void read(Statement statement) {
    QueryReader queries = new QueryReader(scans);
    if (statement instanceof Select select) {
      queries.read(select, NameScope.EMPTY);
    } else if (statement instanceof Merge merge) {
      new MergeReader(queries, merge).read();
    } else if (statement instanceof Insert insert && insert.getSelect() != null) {
      queries.read(insert.getSelect(), NameScope.EMPTY);
    } else if (statement instanceof Delete delete) {
      queries.where(delete.getWhere(), queries.from(delete.getTable(), List.of(), NameScope.EMPTY));
    } else if (statement instanceof Update update) {
      NameScope target = queries.from(update.getTable(), List.of(), NameScope.EMPTY);
      NameScope scope = queries.from(update.getFromItem(), update.getJoins(), target);
      for (UpdateSet assignment : update.getUpdateSets()) {
        queries.term(assignment.getValues(), scope);
      }
      queries.where(update.getWhere(), scope);
    } else {
      throw new UnreadableSqlException(
          "Only SELECT, MERGE, INSERT, UPDATE and DELETE are checked.");
    }
  }
}
