// SPDX-License-Identifier: GPL-2.0-only
/* Mapping a private pool. Its pages hold headers and payloads, and no kernel address. */
#include <linux/mm.h>
#include <linux/vmalloc.h>

#include "compat.h"
#include "device.h"

/* 0 if the pool cannot be mapped: a cache keeps addresses in it, and growth adds areas. */
size_t ffd_map_size(struct ffpool *pool)
{
	if (!ffp_is_private(pool) || pool->max_size || pool->heap.claims)
		return 0;
	return pool->first_backing.ram.len;
}

/* remap_vmalloc_range() takes only vmalloc_user() memory, which no cgroup pays for. */
static vm_fault_t ffd_fault(struct vm_fault *vmf)
{
	struct ffpool *pool = vmf->vma->vm_private_data;

	if (vmf->pgoff >= ffd_map_size(pool) >> PAGE_SHIFT)
		return VM_FAULT_SIGBUS;
	vmf->page = vmalloc_to_page(pool->first_backing.ram.memory + (vmf->pgoff << PAGE_SHIFT));
	get_page(vmf->page);
	return 0;
}

static const struct vm_operations_struct ffd_vm_ops = {
	.fault = ffd_fault,
};

int ffd_mmap(struct file *filp, struct vm_area_struct *vma)
{
	struct ffpool *pool = ffd_pool(filp->private_data);
	unsigned long pages = ffd_map_size(pool) >> PAGE_SHIFT;

	if (!pages)
		return -ENODEV;
	if (!(vma->vm_flags & VM_MAYSHARE) || vma->vm_pgoff > pages ||
	    vma_pages(vma) > pages - vma->vm_pgoff)
		return -EINVAL;

	vm_flags_set(vma, VM_DONTEXPAND | VM_DONTDUMP);
	vma->vm_private_data = pool;
	vma->vm_ops = &ffd_vm_ops;
	return 0;
}
