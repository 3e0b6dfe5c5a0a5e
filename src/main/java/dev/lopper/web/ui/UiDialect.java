package dev.lopper.web.ui;

import jakarta.servlet.http.HttpServletRequest;
import java.time.Clock;
import java.util.Set;
import org.springframework.stereotype.Component;
import org.thymeleaf.context.IExpressionContext;
import org.thymeleaf.dialect.AbstractDialect;
import org.thymeleaf.dialect.IExpressionObjectDialect;
import org.thymeleaf.expression.IExpressionObjectFactory;
import tools.jackson.databind.json.JsonMapper;

/** Offers {@link Ui} to templates. Thymeleaf forbids beans in fragment arguments, but not this. */
@Component
class UiDialect extends AbstractDialect
    implements IExpressionObjectDialect, IExpressionObjectFactory {
  private final HttpServletRequest currentRequest;
  private final Clock clock;
  private final Menu menu;
  private final JsonMapper json;

  UiDialect(HttpServletRequest currentRequest, Clock clock, Menu menu, JsonMapper json) {
    super("Lopper");
    this.currentRequest = currentRequest;
    this.clock = clock;
    this.menu = menu;
    this.json = json;
  }

  @Override
  public IExpressionObjectFactory getExpressionObjectFactory() {
    return this;
  }

  @Override
  public Set<String> getAllExpressionObjectNames() {
    return Set.of("ui");
  }

  @Override
  public Object buildObject(IExpressionContext context, String name) {
    return new Ui(currentRequest, clock.instant(), menu, json);
  }

  @Override
  public boolean isCacheable(String name) {
    return true;
  }
}
