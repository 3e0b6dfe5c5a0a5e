/**
 * The key index: each key's partition, as a cache of the target. A wrong "it is in this partition"
 * costs bytes, because the merge is counted. A wrong "it has no row" doubles a row. So the index is
 * used only while its {@link dev.lopper.merge.index.Watermark} describes the target.
 */
@NullMarked
package dev.lopper.merge.index;

import org.jspecify.annotations.NullMarked;
