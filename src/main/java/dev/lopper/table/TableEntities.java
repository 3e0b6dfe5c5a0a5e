package dev.lopper.table;

import java.util.List;
import java.util.Optional;
import org.springframework.data.domain.Limit;
import org.springframework.data.jpa.repository.JpaRepository;
import org.springframework.data.jpa.repository.Modifying;
import org.springframework.data.jpa.repository.Query;

interface TableEntities extends JpaRepository<TableEntity, Long> {
  Optional<TableEntity> findByName(String name);

  List<TableEntity> findByNameGreaterThanOrderByName(String name, Limit limit);

  List<TableEntity> findBySourceNameOrderByName(String sourceName);

  @Modifying(clearAutomatically = true)
  @Query("UPDATE TableEntity t SET t.version = :version WHERE t.id = :id")
  void setVersion(long id, long version);
}
