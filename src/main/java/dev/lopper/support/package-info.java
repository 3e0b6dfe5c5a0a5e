/** What every feature shares: refusals, stored JSON, paging and limits. */
@NullMarked
package dev.lopper.support;

import org.jspecify.annotations.NullMarked;
